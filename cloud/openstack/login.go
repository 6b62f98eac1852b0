package openstack

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/utils/v2/openstack/clientconfig"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/source"
)

// An identity is all that tells one session from another. It holds secrets.
type identity struct {
	// credentials has no Scope, which as a pointer would spoil comparisons.
	credentials gophercloud.AuthOptions
	scope       gophercloud.AuthScope
	tls         tlsSettings
}

// A login is an identity and the endpoints that it is to use.
type login struct {
	identity
	// name is the entry in clouds.yaml, or else the host of the identity service.
	name string
	// origin says where the credentials came from, for messages.
	origin       string
	region       string
	endpointType string
	overrides    map[string]string
}

var identityArguments = []string{
	"cloud", "auth_url", "user_name", "user_id", "password", "token",
	"application_credential_id", "application_credential_name", "application_credential_secret",
}

// applyingLogin works out how the provider would log in, or the chosen cloud in
// its place. The error is a *source.Problem if the target cannot be told.
func applyingLogin(query cloud.OpenStackQuery, chosen string) (login, error) {
	block, selector := arguments{}, query.Selector
	maps.Copy(block, query.Login)
	for name, value := range map[string]string{
		"cloud": selector.Cloud, "auth_url": selector.AuthURL, "tenant_id": selector.ProjectID, "tenant_name": selector.ProjectName,
	} {
		block[name] = cmp.Or(block[name], value)
	}
	block["region"] = cmp.Or(selector.Region, block["region"])

	aliased := selector.Alias != ""
	if aliased && slices.ContainsFunc(identityArguments, func(name string) bool {
		return block[name] != "" || slices.Contains(query.UnknownLogin, name)
	}) {
		chosen = ""
	}
	if chosen == "" || aliased {
		if name := unknownTargetArgument(query, block); name != "" {
			return login{}, unknownArgument(name)
		}
	}
	if chosen == "" {
		return providerLogin(block)
	}

	l, err := chosenLogin(chosen, block)
	if err != nil {
		return l, err
	}
	if l.region == "" && slices.Contains(query.UnknownLogin, "region") {
		return l, unknownArgument("region")
	}
	if aliased && cmp.Or(block["tenant_id"], block["tenant_name"]) != "" {
		return l, l.rescope(block)
	}
	return l, nil
}

// unknownTargetArgument names an argument that picks the target and is unknown.
func unknownTargetArgument(query cloud.OpenStackQuery, block arguments) string {
	for _, name := range slices.Sorted(slices.Values(query.UnknownLogin)) {
		switch name {
		case "cloud":
			return name
		case "region":
			if query.Selector.Region == "" {
				return name
			}
		case "auth_url", "tenant_id", "tenant_name":
			// The provider ignores these once it has a cloud.
			if block["cloud"] == "" {
				return name
			}
		}
	}
	return ""
}

func unknownArgument(name string) error {
	return source.Failed("the provider's %s is not known before the apply", name)
}

// providerLogin follows the provider: a cloud's entry wins over the block's
// credentials, and the environment fills in the rest.
func providerLogin(block arguments) (login, error) {
	if name := block.get("cloud"); name != "" {
		entry, err := findEntry(name, block.get("region"))
		if err != nil {
			return login{}, err
		}
		// The provider takes the interface from its own argument alone.
		entry.EndpointType = ""
		return entryLogin(name, entry, block, environmentFillsIn)
	}
	if block.get("auth_url") == "" {
		return login{}, errors.New("no OpenStack login: pass --os-cloud NAME, set OS_CLOUD, or source an openrc file; to check offline, pass --snapshot FILE")
	}
	auth := &clientconfig.AuthInfo{
		AuthURL:                     block.get("auth_url"),
		Username:                    block.get("user_name"),
		UserID:                      block.get("user_id"),
		Password:                    block.get("password"),
		Token:                       block.get("token"),
		ApplicationCredentialID:     block.get("application_credential_id"),
		ApplicationCredentialName:   block.get("application_credential_name"),
		ApplicationCredentialSecret: block.get("application_credential_secret"),
		ProjectID:                   block.get("tenant_id"),
		ProjectName:                 block.get("tenant_name"),
		UserDomainID:                block.get("user_domain_id"),
		UserDomainName:              block.get("user_domain_name"),
		ProjectDomainID:             block.get("project_domain_id"),
		ProjectDomainName:           block.get("project_domain_name"),
		DomainID:                    block.get("domain_id"),
		DomainName:                  block.get("domain_name"),
		DefaultDomain:               cmp.Or(block.get("default_domain"), "default"),
	}
	if scope := block.get("system_scope"); scope == "all" || isTrue(scope) {
		auth.SystemScope = "all"
	}
	l := login{origin: "the provider block or the OS_* variables"}
	if err := l.setCredentials(&clientconfig.ClientOpts{AuthInfo: auth, EnvPrefix: environmentIgnored}); err != nil {
		return l, err
	}
	return l, l.setConnection(block, &clientconfig.Cloud{})
}

// chosenLogin is that of --os-cloud.
func chosenLogin(name string, block arguments) (login, error) {
	entry, err := findEntry(name, block.get("region"))
	if err != nil {
		return login{}, err
	}
	if block["auth_url"] != "" || block["cloud"] != "" && block["cloud"] != name {
		// The block's endpoints and certificates may be another cloud's.
		block = arguments{"region": block["region"]}
	}
	if isComplete(entry.AuthInfo) {
		return entryLogin(name, entry, block, environmentIgnored)
	}
	return entryLogin(name, entry, block, environmentFillsIn)
}

// adminLogin is that of --os-admin-cloud. The environment describes the other
// identity, so only its way of reaching the cloud is used, and that last.
func adminLogin(name string) (login, error) {
	entry, err := findEntry(name, "")
	if err != nil {
		return login{}, err
	}
	own := arguments{
		"cacert_file": entry.CACertFile, "cert": entry.ClientCertFile, "key": entry.ClientKeyFile,
		"endpoint_type": entry.EndpointType,
	}
	return entryLogin(name, entry, own, environmentIgnored)
}

func entryLogin(name string, entry *clientconfig.Cloud, block arguments, prefix string) (login, error) {
	l := login{name: name, origin: fmt.Sprintf("the entry %q of clouds.yaml and secure.yaml", name)}
	options := &clientconfig.ClientOpts{Cloud: name, RegionName: block.get("region"), EnvPrefix: prefix}
	if err := l.setCredentials(options); err != nil {
		return l, err
	}
	return l, l.setConnection(block, entry)
}

func (l *login) setCredentials(options *clientconfig.ClientOpts) error {
	auth, err := clientconfig.AuthOptions(options)
	if errors.As(err, new(gophercloud.ErrMissingInput)) {
		return fmt.Errorf("the OpenStack login has no auth_url; add it to %s", l.origin)
	} else if err != nil {
		return fmt.Errorf("the OpenStack login cannot be used; check identity_api_version in %s", l.origin)
	}
	endpoint, ok := parseEndpoint(auth.IdentityEndpoint)
	if !ok {
		return fmt.Errorf("the OpenStack auth_url is not an http or https URL; correct it in %s", l.origin)
	}
	l.name = cmp.Or(l.name, endpoint.Hostname())
	if auth.Scope != nil {
		l.scope = *auth.Scope
	}
	auth.Scope, auth.AllowReauth = nil, false
	l.credentials = *auth
	return nil
}

func (l *login) setConnection(block arguments, entry *clientconfig.Cloud) error {
	l.region = cmp.Or(block.get("region"), entry.RegionName)
	l.tls = tlsSettings{
		authority:   cmp.Or(block.get("cacert_file"), entry.CACertFile),
		certificate: cmp.Or(block.get("cert"), entry.ClientCertFile),
		key:         cmp.Or(block.get("key"), entry.ClientKeyFile),
		insecure:    entry.Verify != nil && !*entry.Verify,
	}
	if insecure := block.get("insecure"); insecure != "" {
		l.tls.insecure = isTrue(insecure)
	}
	l.overrides = map[string]string{}
	for name, value := range block {
		if service, ok := strings.CutPrefix(name, "endpoint_overrides."); ok && value != "" {
			l.overrides[service] = value
		}
	}
	l.endpointType = strings.TrimSuffix(cmp.Or(block.get("endpoint_type"), entry.EndpointType, "public"), "URL")
	if !slices.Contains([]string{"public", "internal", "admin"}, l.endpointType) {
		return fmt.Errorf("the OpenStack endpoint type %q is unknown; use public, internal or admin", l.endpointType)
	}
	return nil
}

// rescope moves the login to the project that an aliased block names.
func (l *login) rescope(block arguments) error {
	if l.credentials.ApplicationCredentialSecret != "" {
		return source.Failed("the provider names a project of its own, to which the application credential of --os-cloud cannot be moved")
	}
	if id := block["tenant_id"]; id != "" {
		l.scope = gophercloud.AuthScope{ProjectID: id}
		return nil
	}
	scope := gophercloud.AuthScope{ProjectName: block["tenant_name"]}
	for _, domain := range [][2]string{
		{block["project_domain_id"], block["project_domain_name"]},
		{l.scope.DomainID, l.scope.DomainName},
		{l.credentials.DomainID, l.credentials.DomainName},
		{"default", ""},
	} {
		if scope.DomainID == "" && scope.DomainName == "" {
			scope.DomainID, scope.DomainName = domain[0], domain[1]
		}
	}
	l.scope = scope
	return nil
}

func parseEndpoint(text string) (*url.URL, bool) {
	u, err := url.Parse(text)
	return u, err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}
