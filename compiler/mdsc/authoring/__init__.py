"""What helps while writing: watching, formatting, scaffolding and schemas."""
