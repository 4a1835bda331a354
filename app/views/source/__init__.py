"""The source panel: the project's photos, and the camera."""
