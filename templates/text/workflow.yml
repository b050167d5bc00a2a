# Checks each pull request, and publishes main to GitHub Pages.
# In the repository's settings, set the source of Pages to "GitHub Actions".
name: cairn

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  # Passed to `cargo install`. For a build from a repository, use: --git URL --rev COMMIT cairn-ledger
  CAIRN_SOURCE: cairn-ledger --version @VERSION@

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/cairn
          key: ${{ runner.os }} ${{ env.CAIRN_SOURCE }}
      # Before the checkout, so that nothing in a pull request can steer the installation.
      - if: steps.cache.outputs.cache-hit != 'true'
        run: xargs cargo install --locked <<< "$CAIRN_SOURCE"
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Check the pull request
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          cairn verify --base "$BASE"
          cairn check
          cairn diff "$BASE" --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Build the site
        if: github.event_name == 'push'
        run: cairn build --out "$RUNNER_TEMP/site"
      - if: github.event_name == 'push'
        uses: actions/upload-pages-artifact@v3
        with:
          path: ${{ runner.temp }}/site

  publish:
    if: github.event_name == 'push'
    needs: check
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
