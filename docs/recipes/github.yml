name: plan
on: pull_request

permissions:
  contents: read
  pull-requests: write
  security-events: write

jobs:
  plan:
    runs-on: ubuntu-latest
    env:
      OS_CLOUD: prod
    steps:
      - uses: actions/checkout@v5
      - uses: opentofu/setup-opentofu@v1
        with:
          tofu_wrapper: false
      - name: Plan
        env:
          CLOUDS_YAML: ${{ secrets.CLOUDS_YAML }}
        run: |
          mkdir -p ~/.config/openstack
          printf '%s\n' "$CLOUDS_YAML" > ~/.config/openstack/clouds.yaml
          tofu init -input=false
          tofu plan -input=false -out=tfplan

      # Name your copy of this repository, and pin a commit.
      - uses: your-org/tffit@main
        id: tffit
        with:
          path: tfplan
          args: |
            --os-admin-cloud=prod-reader
            --timeout=5m

      - name: Comment on the pull request
        if: ${{ !cancelled() && steps.tffit.outputs.markdown }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          REPORT: ${{ steps.tffit.outputs.markdown }}
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues"
          earlier=$(gh api --paginate "$issues/$NUMBER/comments" --jq '.[]
            | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- tffit-report -->"))) | .id' | tail -n 1)
          if [ -n "$earlier" ]; then
            gh api --silent -X PATCH "$issues/comments/$earlier" -F "body=@$REPORT"
          else
            gh api --silent "$issues/$NUMBER/comments" -F "body=@$REPORT"
          fi

      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && steps.tffit.outputs.sarif }}
        with:
          sarif_file: ${{ steps.tffit.outputs.sarif }}
          category: tffit
