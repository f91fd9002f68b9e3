"""What the tracker kit computes in code, so that its prompts need only call it."""
