"""What built text must satisfy: budgets, guards, goldens and links."""
