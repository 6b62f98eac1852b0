package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// identity is what an override has in common with the block that it changes.
func identity(block *hclsyntax.Block) string {
	name := block.Type + " " + strings.Join(block.Labels, ".")
	if block.Type == "provider" {
		name += "." + textOf(block.Body, "alias")
	}
	return name
}

// applyOverride merges one block of an override file into a module's blocks.
func applyOverride(blocks hclsyntax.Blocks, override *hclsyntax.Block) hclsyntax.Blocks {
	switch override.Type {
	case "terraform":
		// Of these, the last setting wins anyway.
		return append(blocks, override)
	case "locals":
		for _, local := range sortedAttributes(override.Body) {
			at := slices.IndexFunc(blocks, func(block *hclsyntax.Block) bool {
				return block.Type == "locals" && block.Body.Attributes[local.Name] != nil
			})
			if at < 0 {
				refuse(local.NameRange, "there is no local.%s to override", local.Name)
			}
			blocks[at].Body.Attributes[local.Name] = local
		}
		return blocks
	}
	wanted := identity(override)
	at := slices.IndexFunc(blocks, func(block *hclsyntax.Block) bool { return block.Type == override.Type && identity(block) == wanted })
	switch {
	case at >= 0:
		mergeBody(blocks[at].Body, override.Body)
	case override.Type == "provider":
		return append(blocks, override)
	default:
		refuse(override.TypeRange, "there is no %s to override", wanted)
	}
	return blocks
}

func mergeBody(base, override *hclsyntax.Body) {
	maps.Copy(base.Attributes, override.Attributes)
	var added hclsyntax.Blocks
	for _, block := range override.Blocks {
		if lifecycle := blockOf(base, "lifecycle"); block.Type == "lifecycle" && lifecycle != nil {
			mergeBody(lifecycle, block.Body)
			continue
		}
		base.Blocks = slices.DeleteFunc(base.Blocks, func(old *hclsyntax.Block) bool { return blockName(old) == blockName(block) })
		added = append(added, block)
	}
	base.Blocks = append(base.Blocks, added...)
}

// blockName returns the type of the blocks that a block stands for.
func blockName(block *hclsyntax.Block) string {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		return block.Labels[0]
	}
	return block.Type
}
