"""Globs for the variables that choose a model provider's account or endpoint."""

ANTHROPIC = ("ANTHROPIC_*", "CLAUDE_CODE_USE_*", "CLAUDE_CODE_OAUTH_*", "CLAUDE_CODE_CLIENT_*")
_AWS = ("PROFILE", "*REGION", "*KEY*", "*TOKEN*", "ENDPOINT_*", "*_FILE", "ROLE_ARN")
AWS = tuple(f"AWS_{name}" for name in _AWS)
GOOGLE = ("GOOGLE_*", "GCLOUD_PROJECT", "CLOUD_ML_REGION", "CLOUDSDK_CONFIG")
# For an agent that works with whichever providers its environment has keys for.
ANY_PROVIDER = (
    "*_API_KEY",
    "*_BASE_URL",
    "*_OAUTH_TOKEN",
    "AZURE_*",
    "CLOUDFLARE_*",
    "COPILOT_GITHUB_TOKEN",
    *ANTHROPIC,
    *AWS,
    *GOOGLE,
)
