// A shared library that is no plug-in.
extern "C" int adds_no_algorithm() { return 0; }
