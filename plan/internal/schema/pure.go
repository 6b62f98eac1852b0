package schema

// pure has the data sources whose result follows from their arguments alone.
var pure = map[string]resource{
	"template_file":             {computed: words("id rendered")},
	"template_cloudinit_config": cloudInit,
	"cloudinit_config":          cloudInit,
	"aws_iam_policy_document": {
		computed: words("id json minified_json"),
		defaults: map[string]any{"effect": "Allow", "version": "2012-10-17"},
		ordered:  words("statement source_policy_documents override_policy_documents"),
	},
}

var cloudInit = resource{
	computed: words("id rendered"),
	defaults: map[string]any{
		"gzip": true, "base64_encode": true, "boundary": "MIMEBOUNDARY", "content_type": "text/plain",
	},
	ordered: words("part"),
}

// SameResult reports whether a data source must give what it gave before, because
// it reads nothing but its arguments and those have not changed.
func SameResult(kind string, stored, arguments map[string]any) bool {
	described, isPure := pure[kind]
	// With a filename, template_file reads the disk.
	return isPure && arguments["filename"] == nil && described.diff(stored, arguments, nil).Effect == None
}
