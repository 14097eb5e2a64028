"""What every app shares. It knows nothing of fights, chats or users."""
