// Package frameworks shows a bb-sign receiver on chi, Gin, Echo, Fiber and AWS Lambda.
// Copy the file for yours. It is a module of its own, so that users of the SDK do not
// inherit any of them.
//
// On every framework, no middleware may read or rewrite the body before the handler.
package frameworks
