name: pipec
on: [push, pull_request]
permissions: {contents: read, packages: write}
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: {go-version: stable, cache: false}
      - run: go install github.com/pipec-dev/pipec/cmd/pipec@[[.Version]]
      - run: pipec check . -t stage=prod --format github
      - run: pipec test . -t stage=prod
      - if: github.event_name == 'push' && github.ref_name == github.event.repository.default_branch
        env:
          TOKEN: ${{ secrets.GITHUB_TOKEN }}
        run: |
          echo "$TOKEN" | docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin
          pipec build . -t stage=prod --push "ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_SHA"
