package preflight_test

import (
	"testing"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/ruletest"
)

var readFile = ruletest.ReadFile
var check = ruletest.Judge
var attributes = ruletest.Value
var labReplies = ruletest.LabReplies
var setOnly = ruletest.SetOnly

func withState(t *testing.T, s string, o ...string) *plan.Plan { return ruletest.WithState(s, o...)(t) }
