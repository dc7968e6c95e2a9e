llvm.func @add(%data: !llvm.ptr, %amount: i32) attributes {rocdl.kernel} {
  %x = rocdl.workitem.id.x : i32
  %at = llvm.getelementptr %data[%x] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %old = llvm.load %at : !llvm.ptr -> i32
  %new = llvm.add %old, %amount : i32
  llvm.store %new, %at : i32, !llvm.ptr
  llvm.return
}
