"""The source panel's Camera tab and the live view."""
