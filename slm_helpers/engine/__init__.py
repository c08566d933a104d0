"""The fast loops behind the models. Nobody needs to read these to follow an algorithm."""
