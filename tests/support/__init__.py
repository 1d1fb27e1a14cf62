"""What the tests and the benchmark share: a sealed tmux, stand-in agents and a real screen."""
