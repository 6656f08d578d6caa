"""What happens at the socket: whom a request may reach, and why it failed."""
