name: Prompts

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # a pull request is checked out as a merge, whose first parent is its base
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - id: install
        run: pip install --constraint constraints.txt .
      - name: Check the kit
        run: mdsc check --strict --format github
      - name: Show what the pull request does to the compiled prompts
        id: diff
        if: ${{ !cancelled() && steps.install.outcome == 'success' && github.event_name == 'pull_request' }}
        run: |
          mdsc diff --base HEAD^1 --format markdown >> "$GITHUB_STEP_SUMMARY"
          mdsc diff --base HEAD^1 --format github
          mdsc diff --base HEAD^1 --format html -o "$RUNNER_TEMP/review.html"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.diff.outcome == 'success' }}
        with:
          name: review
          path: ${{ runner.temp }}/review.html
