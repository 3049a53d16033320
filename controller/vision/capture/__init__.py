"""Gets pictures from webcams, network cameras and files."""
