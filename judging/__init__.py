"""Rules for judging text. They take plain values, and use neither Django nor the network."""
