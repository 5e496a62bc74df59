/* Hides one of the hooks from libMLIR. */
{ local: _ZN4mlir9Operation6createERKNS_14OperationStateE; };
