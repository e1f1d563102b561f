// Package conformance holds the wire formats against their vendors' SDKs: the
// same conversation must give the same request, and the same stream the same
// message. It is a module of its own to keep the SDKs out of Elowen's build.
package conformance
