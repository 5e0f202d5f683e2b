# Each hook runs a tool from the project's own environment, so its version is pinned in one place.
default_install_hook_types: [pre-commit, pre-push]
default_stages: [pre-commit]
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: uv run ruff check --fix --force-exclude
        language: system
        types: [python]
        require_serial: true
      - id: ruff-format
        name: ruff format
        entry: uv run ruff format --force-exclude
        language: system
        types: [python]
        require_serial: true
      - id: types
        name: mypy
        entry: uv run tools/typecheck.py
        language: system
        types: [python]
        pass_filenames: false
        stages: [pre-push]
