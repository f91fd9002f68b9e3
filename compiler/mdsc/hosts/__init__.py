"""Agent hosts as data: where each wants a prompt, in which format, and what it would misread."""
