- id: deepcite-audit
  name: deepcite audit
  description: Check that the sources which a Markdown report cites give its claims.
  entry: deepcite audit
  language: python
  types: [markdown]
  # Research runs have a hook of their own.
  exclude: (^|/)\.agent/
  # One process fetches each source once, and is the only writer of the lock.
  require_serial: true

- id: deepcite-gate
  name: deepcite gate
  description: Check every shipped research run against its evidence, offline.
  entry: deepcite gate --all
  language: python
  files: ^\.agent/research/
  pass_filenames: false
