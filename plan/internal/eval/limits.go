package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tffit/tffit/internal/textfile"
)

// The limits are those of docs/hcl.md.
const (
	fileLimit       = 4 * textfile.MiB
	maxSourceBytes  = 16 << 20
	maxFileTokens   = 600_000
	maxSourceTokens = 1_500_000
	maxNesting      = 500
	maxModuleDepth  = 32
	maxModuleCalls  = 2_000
	maxInstances    = 100_000
	maxChain        = 5_000
	maxElements     = 500_000
	maxExponent     = 1024

	// Work is counted in steps and not by the clock, so that every machine
	// agrees. A step is an expression, or some elements or bytes of a value.
	baseSteps        = 1_000_000
	stepsPerListed   = 10
	stepsPerInstance = 2_000
	maxSteps         = 30_000_000
	bytesPerStep     = 64
	elementsPerStep  = 2
)

// countTokens counts words and signs, also inside strings. The lexer's own count
// would come too late, as it keeps some hundred bytes for each.
func countTokens(data []byte, name string) (tokens int) {
	inWord := false
	for _, b := range data {
		word := b == '_' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z' || b >= 0x80
		if b != ' ' && b != '\t' && (!word || !inWord) {
			tokens++
		}
		inWord = word
	}
	if tokens > maxFileTokens {
		refuse(hcl.Range{Filename: name}, "the file has more than %d words and signs, which is tffit's limit; split it", maxFileTokens)
	}
	return tokens
}

// checkNesting keeps the parser, which recurses, from running out of stack.
func checkNesting(tokens hclsyntax.Tokens) {
	// Operators nest too, until the item that holds them ends.
	var opened []int
	depth, floor := 0, 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenTemplateControl:
			depth++
			fallthrough
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOQuote,
			hclsyntax.TokenOHeredoc, hclsyntax.TokenTemplateInterp:
			opened = append(opened, depth, floor)
			depth++
			floor = depth
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCQuote,
			hclsyntax.TokenCHeredoc, hclsyntax.TokenTemplateSeqEnd:
			if last := len(opened) - 2; last >= 0 {
				depth, floor, opened = opened[last], opened[last+1], opened[:last]
			}
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			depth = floor
		case hclsyntax.TokenQuestion, hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar,
			hclsyntax.TokenSlash, hclsyntax.TokenPercent, hclsyntax.TokenAnd, hclsyntax.TokenOr:
			depth++
		}
		if depth > maxNesting {
			refuse(token.Range, "this is nested more than %d deep, which is tffit's limit", maxNesting)
		}
	}
}

func (r *run) spend(steps int, where hclsyntax.Node) {
	if r.steps += steps; r.steps > min(baseSteps+stepsPerListed*r.expanded+stepsPerInstance*r.started, maxSteps) {
		refuse(where.Range(), "evaluating this takes more work than tffit's limit allows; check its plan instead")
	}
}

// reserve counts instances before they are made.
func (r *run) reserve(instances int64, at hcl.Range) {
	if instances > int64(maxInstances-r.expanded) {
		refuse(at, "this makes more than %d instances in all, which is tffit's limit", maxInstances)
	}
	r.expanded += int(instances)
}

// weigh must come before anything that walks a whole value. Values share their
// parts, so a few lines can describe one that no walk would finish.
func (r *run) weigh(value cty.Value, where hclsyntax.Node) {
	elements, size := 0, 0
	var walk func(value cty.Value, depth int)
	walk = func(value cty.Value, depth int) {
		if elements++; elements > maxElements || depth > maxNesting {
			refuse(where.Range(), "this value has more than %d elements or %d levels, which is tffit's limit", maxElements, maxNesting)
		}
		switch value = bare(value); {
		case !value.IsKnown() || value.IsNull():
		case value.Type() == cty.String:
			size += len(value.AsString())
		case value.Type() == cty.Number:
			checkNumber(value, where)
		case value.CanIterateElements():
			for _, element := range value.Elements() {
				walk(element, depth+1)
			}
		}
	}
	walk(value, 0)
	r.spend(elements/elementsPerStep+size/bytesPerStep, where)
}

// isHuge reports whether printing a known number would take too long.
func isHuge(number cty.Value) bool {
	exponent := number.AsBigFloat().MantExp(nil)
	return exponent > maxExponent || exponent < -maxExponent
}

func checkNumber(value cty.Value, where hclsyntax.Node) {
	if value = bare(value); value.Type() == cty.Number && value.IsKnown() && !value.IsNull() && isHuge(value) {
		refuse(where.Range(), "this number has more than 308 digits, which is tffit's limit")
	}
}
