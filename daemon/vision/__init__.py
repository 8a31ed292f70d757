"""Vision-language models, which run elsewhere and only when the user names one."""
