"""What a change does to the compiled prompts, and where each line of them comes from."""
