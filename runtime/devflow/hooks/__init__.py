"""What a host's hooks run: one dispatcher for the tracker kit and the workflow kit."""
