flavor = "huge"
