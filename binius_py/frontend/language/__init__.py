"""What users call: words, their functions, chips, circuits, scans and hints."""
