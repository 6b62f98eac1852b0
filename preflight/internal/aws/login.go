package aws

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// A login is how the provider of one resource reaches its account and region.
type login struct {
	selector  cloud.AWSSelector
	arguments map[string]string
	// unknown names an argument without which the login cannot be repeated.
	unknown string
}

var (
	// identifying matches the arguments that decide which account is reached.
	identifying = regexp.MustCompile(`^(profile|access_key|shared_(config|credentials)_files(\.\d+)?|` +
		`assume_role(_with_web_identity)?(\.\d+(\.role_arn)?)?|endpoints(\.\d+(\.(ec2|servicequotas|sts))?)?)$`)
	secret     = regexp.MustCompile(`^(secret_key|token)$|\.(external_id|web_identity_token)$`)
	regionName = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)
)

func providerLogin(provider *plan.Provider) login {
	block := rule.LoginOf(provider.Config)
	l := login{selector: cloud.AWSSelector{Alias: provider.Alias}, arguments: block.Arguments}
	unknown := block.Unknown
	var identity []string
	for _, path := range slices.Sorted(maps.Keys(l.arguments)) {
		text := l.arguments[path]
		if isGarbled(path, text) {
			delete(l.arguments, path)
			unknown = append(unknown, path)
		} else if identifying.MatchString(path) {
			identity = append(identity, path, text)
		}
	}
	if len(identity) > 0 {
		l.selector.Login = fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(identity, "\n"))))
	}
	for _, path := range unknown {
		// A resource's own region makes up for the provider's, so any other comes first.
		if identifying.MatchString(path) || secret.MatchString(path) || path == "region" && l.unknown == "" {
			l.unknown = path
		}
	}
	return l
}

// isGarbled allows for plan JSON, which shows a template with one variable as that
// variable alone.
func isGarbled(path, text string) bool {
	if path == "region" {
		return !regionName.MatchString(text)
	}
	return strings.HasSuffix(path, ".role_arn") && !strings.HasPrefix(text, "arn:")
}

func (l login) inRegionOf(change *plan.Change) login {
	own, known := change.After.Get("region").AsText()
	if !change.Action.Creates() {
		present, _ := change.Before.Get("region").AsText()
		own = cmp.Or(own, present)
	}
	switch {
	case own != "" && l.unknown == "region":
		l.unknown = ""
	case own == "" && !known:
		l.unknown = "region"
	}
	l.selector.Region = cmp.Or(own, l.arguments["region"])
	return l
}
