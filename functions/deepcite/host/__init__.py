"""How deepcite is set up, and how it lives in its host: the environment, the installer and the hooks."""
