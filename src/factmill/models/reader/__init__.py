"""The neural network that scores the sentences of a bag."""
