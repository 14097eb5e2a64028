"""The worker's side: claims a run, makes its calls and saves what comes back."""
