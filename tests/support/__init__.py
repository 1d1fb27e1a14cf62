"""What the tests and the benchmark share: a sealed tmux, stand-in agents and a real screen."""

import signal

# Under nohup or `&`, agents would inherit an ignored signal and outlive their terminal.
# A handler ignores it just as well, and is not inherited.
for _number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
    if signal.getsignal(_number) is signal.SIG_IGN:
        signal.signal(_number, lambda *_: None)
