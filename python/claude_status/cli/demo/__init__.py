"""A private tmux in which scripted agents go through the real hook and tracker."""
