"""What a project declares, the outputs that follow from it, and writing them."""
