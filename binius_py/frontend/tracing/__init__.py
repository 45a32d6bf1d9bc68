"""Records what the language's calls compute: a chip's nodes, and a circuit's rows and wires."""
