- id: radcheck
  name: radcheck audit
  description: Audit the study in study.toml, or the one named by args or by [tool.radcheck].
  entry: radcheck audit
  language: python
  # The study file names the data, which may not be in the repository at all.
  pass_filenames: false
  always_run: true
