package report

// A Rule is a kind of finding, with its help text.
type Rule struct {
	Name string `json:"name"`
	// Summary is one line.
	Summary string `json:"summary"`
	// Doc is plain text in paragraphs, wrapped to fit 80 columns.
	Doc string `json:"doc"`
	// Clouds names those for which the rule is checked.
	Clouds []string `json:"clouds"`
}
