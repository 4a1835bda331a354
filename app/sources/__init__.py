"""Where photos come from: folders, watched folders and cameras."""
