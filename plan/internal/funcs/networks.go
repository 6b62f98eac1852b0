package funcs

import (
	"errors"
	"math/big"
	"net"
	"regexp"
	"strings"

	"github.com/apparentlymart/go-cidr/cidr"
	ctycidr "github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// go-cty-funcs' cidrhost and cidrsubnet stop at 32 bits, too few for IPv6.
func networks() map[string]function.Function {
	prefix := param("prefix", cty.String)
	return map[string]function.Function{
		"cidrcontains": define(cty.Bool, cidrcontains, prefix, param("contained", cty.String)),
		"cidrhost":     define(cty.String, cidrhost, prefix, param("hostnum", cty.Number)),
		"cidrnetmask":  define(cty.String, cidrnetmask, prefix),
		"cidrsubnet":   define(cty.String, cidrsubnet, prefix, param("newbits", cty.Number), param("netnum", cty.Number)),
		"cidrsubnets":  defineVariadic(cty.List(cty.String), cidrsubnets, new(param("newbits", cty.Number)), prefix),
	}
}

var leadingZeros = regexp.MustCompile(`(^|\.)0+([0-9])`)

// parsePrefix allows zeros before a decimal octet, as Terraform does and Go does not.
func parsePrefix(text string) (*net.IPNet, error) {
	_, network, err := net.ParseCIDR(leadingZeros.ReplaceAllString(text, "$1$2"))
	if err != nil {
		return nil, errors.New("the prefix is not in CIDR notation")
	}
	return network, nil
}

func whole(number cty.Value) (*big.Int, error) {
	if !number.AsBigFloat().IsInt() {
		return nil, errors.New("a whole number is required")
	}
	integer, _ := number.AsBigFloat().Int(nil)
	return integer, nil
}

func cidrhost(args []cty.Value) (cty.Value, error) {
	network, err := parsePrefix(args[0].AsString())
	number, numberErr := whole(args[1])
	if err = errors.Join(err, numberErr); err != nil {
		return cty.NilVal, err
	}
	host, err := cidr.HostBig(network, number)
	return cty.StringVal(host.String()), err
}

func cidrsubnet(args []cty.Value) (cty.Value, error) {
	network, err := parsePrefix(args[0].AsString())
	bits, bitsErr := whole(args[1])
	number, numberErr := whole(args[2])
	if err = errors.Join(err, bitsErr, numberErr); err != nil {
		return cty.NilVal, err
	}
	if bits.BitLen() > 8 {
		return cty.NilVal, function.NewArgErrorf(1, "no address has that many bits")
	}
	subnet, err := cidr.SubnetBig(network, int(bits.Int64()), number)
	if err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(subnet.String()), nil
}

func cidrsubnets(args []cty.Value) (cty.Value, error) {
	network, err := parsePrefix(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	return ctycidr.Subnets(cty.StringVal(network.String()), args[1:]...)
}

func cidrnetmask(args []cty.Value) (cty.Value, error) {
	network, err := parsePrefix(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	if network.IP.To4() == nil {
		return cty.NilVal, errors.New("only an IPv4 prefix has a netmask")
	}
	return cty.StringVal(net.IP(network.Mask).String()), nil
}

func cidrcontains(args []cty.Value) (cty.Value, error) {
	contained := args[1].AsString()
	switch {
	case strings.Contains(contained, "/"):
	case strings.Contains(contained, ":"):
		contained += "/128"
	default:
		contained += "/32"
	}
	outer, err := parsePrefix(args[0].AsString())
	inner, innerErr := parsePrefix(contained)
	if err = errors.Join(err, innerErr); err != nil {
		return cty.NilVal, err
	}
	if len(outer.IP) != len(inner.IP) {
		return cty.NilVal, errors.New("the two must be of one address family")
	}
	first, last := cidr.AddressRange(inner)
	return cty.BoolVal(outer.Contains(first) && outer.Contains(last)), nil
}
