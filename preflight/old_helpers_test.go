package preflight_test

import "github.com/tffit/tffit/preflight/internal/ruletest"

var readFile = ruletest.ReadFile
var check = ruletest.Judge
var attributes = ruletest.Value
