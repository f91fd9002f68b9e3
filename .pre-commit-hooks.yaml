# Any file can be an input or an output of a build, so each hook runs on every commit.
- id: mdsc-check
  name: mdsc check
  description: Run every check, and fail if the built prompts are out of date.
  entry: mdsc check
  language: python
  always_run: true
  pass_filenames: false
- id: mdsc-build
  name: mdsc build
  description: Build the prompts, so that they can be committed with their sources.
  entry: mdsc build
  language: python
  always_run: true
  pass_filenames: false
