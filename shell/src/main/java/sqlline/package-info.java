/**
 * Classes in SqlLine's package, which open what SqlLine keeps package-private. Marking the package
 * for nullness would mark SqlLine's own classes too.
 */
package sqlline;
