"""From a worker to an open page: frames, the channel layers and the socket."""
