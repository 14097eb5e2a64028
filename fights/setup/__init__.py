"""From a form to a draft: the rules of a fight's set-up, and its likely cost."""
