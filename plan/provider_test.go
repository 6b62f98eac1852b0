package plan_test

import "testing"

func TestEachResourceGetsItsProviderBlock(t *testing.T) {
	p := loadFile(t, "blocks.json")
	for address, want := range map[string][3]string{
		"cloud_port.new":             {"cloud", "", "west"},
		"cloud_port.gone":            {"cloud", "", "west"},
		"module.db.cloud_port.inner": {"cloud", "", "west"},
		"cloud_server.web":           {"cloud", "far", "east"},
	} {
		provider := changeAt(t, p, address).Block.Provider
		expect(t, address, [3]string{provider.Name, provider.Alias, provider.Config.Get("region").Text()}, want)
	}
}

func TestProviderArguments(t *testing.T) {
	config := changeAt(t, loadFile(t, "blocks.json"), "cloud_server.web").Block.Provider.Config
	expect(t, "attribute of a variable", config.Get("user").Text(), "ann")
	expect(t, "a local is pending", config.Get("token").Pending(), true)
	expect(t, "a function call is pending", config.Get("certificate").Pending(), true)
	expect(t, "left out", config.Get("password").Unset(), true)
}

func TestEngineFollowsTheProvidersSource(t *testing.T) {
	for source, want := range map[string]string{
		"registry.opentofu.org/example/cloud": "tofu",
		"registry.terraform.io/example/cloud": "terraform",
		"terraform.io/builtin/terraform":      "",
	} {
		p := planOf(t, `"resource_changes": [{"type": "a_b", "name": "c", "provider_name": "`+source+`", "change": {"actions": ["create"]}}]`)
		expect(t, source, p.Engine, want)
	}
}
