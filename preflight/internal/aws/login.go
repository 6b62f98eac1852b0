package aws

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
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

// logins yields each managed instance that the rules look at, with its login.
func logins(apply *model.Apply) iter.Seq2[*model.Instance, login] {
	return func(yield func(*model.Instance, login) bool) {
		byProvider := map[*plan.Provider]login{}
		for _, instance := range apply.Instances {
			if !instance.Is(consumers...) && !instance.Is(bystanders...) {
				continue
			}
			provider := instance.Block.Provider
			if _, seen := byProvider[provider]; !seen {
				byProvider[provider] = providerLogin(provider)
			}
			if !yield(instance, byProvider[provider].inRegionOf(instance.Change)) {
				return
			}
		}
	}
}

func providerLogin(provider *plan.Provider) login {
	l := login{selector: cloud.AWSSelector{Alias: provider.Alias}, arguments: map[string]string{}}
	for _, name := range provider.Config.Keys() {
		l.add(name, provider.Config.Get(name))
	}
	var identity []string
	for _, path := range slices.Sorted(maps.Keys(l.arguments)) {
		if identifying.MatchString(path) {
			identity = append(identity, path, l.arguments[path])
		}
	}
	if len(identity) > 0 {
		l.selector.Login = fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(identity, "\n"))))
	}
	return l
}

func (l *login) add(path string, value plan.Value) {
	text := value.Text()
	// Plan JSON shows a template with one variable as that variable alone.
	garbled := text != "" && (strings.HasSuffix(path, ".role_arn") && !strings.HasPrefix(text, "arn:") ||
		path == "region" && !regionName.MatchString(text))
	switch {
	case value.Pending() || garbled:
		if identifying.MatchString(path) || secret.MatchString(path) || path == "region" && l.unknown == "" {
			l.unknown = path
		}
	case text != "":
		l.arguments[path] = text
	}
	for i, item := range value.Items() {
		l.add(path+"."+strconv.Itoa(i), item)
	}
	for _, key := range value.Keys() {
		l.add(path+"."+key, value.Get(key))
	}
}

func (l login) inRegionOf(change *plan.Change) login {
	region := change.After.Get("region")
	own := region.Text()
	if !change.Action.Creates() {
		own = cmp.Or(own, change.Before.Get("region").Text())
	}
	switch {
	case own != "" && l.unknown == "region":
		l.unknown = ""
	case own == "" && region.Pending():
		l.unknown = "region"
	}
	l.selector.Region = cmp.Or(own, l.arguments["region"])
	return l
}

func describe(selector cloud.AWSSelector) string {
	name := "provider aws"
	if selector.Alias != "" {
		name += "." + selector.Alias
	}
	if selector.Region != "" {
		name += " in " + selector.Region
	}
	return name
}
