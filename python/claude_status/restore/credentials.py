"""Which variables let an agent's commands act as somebody, whichever agent it is. No I/O."""

from __future__ import annotations

import re

_NAME = re.compile(
    r"""(?ix)
    (^|_)(\w*TOKEN|\w*SECRETS?|\w*PASSW(OR)?D|PASS|PASSPHRASE|(API|ACCESS|PRIVATE)?KEY|PAT|JWT
         |CREDENTIALS?|CREDS|AUTH|AUTHORIZATION|COOKIE|DSN|WEBHOOK|ASKPASS)(_|$)
    | _PWD$ | (DATABASE|DB|POSTGRES|MYSQL|MONGO|MONGODB|REDIS)_UR[LI]$ | CONNECTION_?STRING$
    | ^(OP_SESSION_|BW_SESSION$|KRB5CCNAME$|GPG_AGENT_INFO$)
    """
)
_VALUE = re.compile(
    r"://[^/\s:@]*:[^/\s@]+@|^(sk|xai|gh[pousr]|github_pat|glpat|xox[a-z])[-_][\w-]{12}"
)
# Not credentials: made up at each start by a terminal, prompt or launcher, or names of keys.
_NO_CREDENTIAL = re.compile(
    r"(STARSHIP|KITTY|ITERM2?|VSCODE|WARP|XDG|FZF|ZSH|ZVM|P9K|POSH|ATUIN|MCFLY|npm)_|_|.*PUBLIC_KEY"
)
# Without such a variable, a tool turns to its stored login, which may allow more.
_CHOICE_OF_LOGIN = re.compile(
    r"""(?x)
    (GH|GITHUB|GH_ENTERPRISE|GITLAB|NPM|NODE_AUTH|CARGO_REGISTRY|HF|VAULT|VERCEL|FLY_API)_TOKEN
    | (CLOUDFLARE|HEROKU|NETLIFY|DIGITALOCEAN|PULUMI|SUPABASE|STRIPE)_\w*(TOKEN|KEY) | TF_TOKEN_\w+
    | AWS_(PROFILE|ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|ROLE_ARN|\w+_FILE)
    | GOOGLE_APPLICATION_CREDENTIALS | CLOUDSDK_(CONFIG|ACTIVE_CONFIG_NAME|CORE_ACCOUNT|AUTH_\w+)
    | (AZURE|ARM)_(CLIENT_\w+|CONFIG_DIR) | KUBECONFIG | DOCKER_(HOST|CONTEXT|CONFIG)
    | GH_(HOST|CONFIG_DIR) | GIT_SSH(_COMMAND)? | GIT_CONFIG_GLOBAL | GNUPGHOME | NETRC | VAULT_ADDR
    | PG(USER|PASSWORD|PASSFILE|SERVICE|HOST) | MYSQL_PWD | DATABASE_URL
    """
)
# These name a socket or a file, and each login makes a new one in a temporary folder.
_PER_LOGIN = ("SSH_AUTH_SOCK", "KRB5CCNAME", "GPG_AGENT_INFO")
_TEMPORARY = re.compile(r"(\w+:)?(/private)?(/var)?/(tmp|run|folders)/|.*/(\.ssh/agent|wezterm)/")


def is_credential(name: str, value: str) -> bool:
    if _NO_CREDENTIAL.match(name):
        return False
    return bool(chooses_login(name) or _NAME.search(name) or _VALUE.search(value[:4096]))


def chooses_login(name: str) -> bool:
    return bool(_CHOICE_OF_LOGIN.fullmatch(name))


def lasting_part(name: str, value: str) -> str:
    """What stays of a value from one login to the next."""
    return "this login's" if name in _PER_LOGIN and _TEMPORARY.match(value) else value
