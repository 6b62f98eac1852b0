# For the server's repos.yaml. The server needs tffit on its PATH.
repos:
  - id: /.*/
    workflow: tffit

workflows:
  tffit:
    plan:
      steps:
        - init
        - plan
        - show
        # The plan is removed if it will not fit, so that it cannot be applied.
        - run: tffit check "$SHOWFILE" || { rm -f "$PLANFILE"; exit 1; }
