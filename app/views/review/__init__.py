"""The Review workspace: every piece of the project as a grid of crops."""
