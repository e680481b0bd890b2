// Package oracle holds the providers against their makers' own Go SDKs: for
// the same call both must send the same request to a loopback server, and
// both must read each reply fixture alike.
package oracle
