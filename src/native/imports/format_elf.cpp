// Linux on x86-64 and aarch64. A slot is the target of a relocation against an undefined symbol.
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "imports/format.hpp"

namespace tc::imports {
namespace {

// Calls go through the first kind. The second serves libraries that are built without it, and addresses that are taken.
#ifdef __aarch64__
constexpr unsigned kJumpSlot = R_AARCH64_JUMP_SLOT, kGlobalData = R_AARCH64_GLOB_DAT, kAbsolute = R_AARCH64_ABS64;
#else
constexpr unsigned kJumpSlot = R_X86_64_JUMP_SLOT, kGlobalData = R_X86_64_GLOB_DAT, kAbsolute = R_X86_64_64;
#endif

const std::uintptr_t kPage = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));

struct Library {
  std::string path;  // It is empty for the program itself.
  std::uintptr_t base;
  std::vector<Elf64_Phdr> segments;
};

// Those that have been visited, while the count of unloaded libraries stands as it does here.
std::set<std::uintptr_t>& seen = *new std::set<std::uintptr_t>;
unsigned long long unloaded = 0;

template <class IsWanted>
std::vector<Library> libraries_where(const IsWanted& is_wanted) {
  struct Search {
    const IsWanted& is_wanted;
    std::vector<Library> found;
  } search = {is_wanted, {}};
  const auto note = [](dl_phdr_info* info, std::size_t, void* erased) {
    Search& search = *static_cast<Search*>(erased);
    if (!search.is_wanted(*info)) return 0;
    search.found.push_back({info->dlpi_name, info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phdr + info->dlpi_phnum}});
    return 0;
  };
  dl_iterate_phdr(note, &search);
  return search.found;
}

bool is_unseen(const dl_phdr_info& info) {
  if (info.dlpi_subs != unloaded) seen.clear();
  unloaded = info.dlpi_subs;
  return !seen.count(info.dlpi_addr);
}

void visit_library(const Library& library, void* handle, const Elf64_Dyn* dynamic, bool with_own,
                   const std::function<void(const Slot&)>& visit) {
  Elf64_Xword entries[DT_NUM] = {};
  for (; dynamic->d_tag != DT_NULL; ++dynamic) {
    if (dynamic->d_tag < DT_NUM) entries[dynamic->d_tag] = dynamic->d_un.d_val;
  }
  // glibc has added the base to these addresses, and musl has not.
  const auto address = [&](int tag) { return entries[tag] + (entries[tag] < library.base ? library.base : 0); };
  const auto* const symbols = reinterpret_cast<const Elf64_Sym*>(address(DT_SYMTAB));
  const auto* const names = reinterpret_cast<const char*>(address(DT_STRTAB));

  // The loader rounds both ends of this range down.
  std::uintptr_t first_protected = 0, end_protected = 0;
  for (const Elf64_Phdr& segment : library.segments) {
    if (segment.p_type != PT_GNU_RELRO) continue;
    first_protected = (library.base + segment.p_vaddr) & -kPage;
    end_protected = (library.base + segment.p_vaddr + segment.p_memsz) & -kPage;
  }
  const auto is_data = [&](std::uintptr_t offset) {
    for (const Elf64_Phdr& segment : library.segments) {
      if (segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz) return (segment.p_flags & PF_W) != 0;
    }
    return false;
  };

  for (const auto& [table, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, std::pair{DT_RELA, DT_RELASZ}}) {
    const auto* const relocations = reinterpret_cast<const Elf64_Rela*>(address(table));
    for (std::size_t i = 0; i < entries[size] / sizeof(Elf64_Rela); ++i) {
      const auto& [offset, info, addend] = relocations[i];
      const auto kind = static_cast<unsigned>(ELF64_R_TYPE(info));
      if (kind != kJumpSlot && kind != kGlobalData && (kind != kAbsolute || addend != 0)) continue;
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(info)];
      if ((symbol.st_shndx != SHN_UNDEF && !with_own) || offset % sizeof(void*) != 0 || !is_data(offset)) continue;
      const std::uintptr_t place = library.base + offset;
      visit({library.path, names + symbol.st_name, handle, reinterpret_cast<void**>(place),
             place >= first_protected && place < end_protected, kind == kAbsolute});
    }
  }
}

}  // namespace

bool visit_slots(bool only_new, const std::function<void(const Slot&)>& visit) {
  if (!only_new) seen.clear();
  for (const Library& library : libraries_where(is_unseen)) {
    // A library is listed before the loader has filled its slots, but it cannot be opened until then.
    const char* const path = library.path.empty() ? nullptr : library.path.c_str();
    const std::unique_ptr<void, int (*)(void*)> handle(dlopen(path, RTLD_LAZY | RTLD_NOLOAD), dlclose);
    link_map* map = nullptr;
    if (!handle || dlinfo(handle.get(), RTLD_DI_LINKMAP, &map) != 0 || map->l_addr != library.base) continue;
    if (map->l_ld) visit_library(library, handle.get(), map->l_ld, false, visit);
    seen.insert(library.base);
  }
  dlerror();
  return true;
}

bool is_as_loaded(const Slot& slot) {
  const char* const name = slot.name.data();
  if (!slot.is_variable || *slot.place == find(slot.handle, name) || *slot.place == find_import(slot.handle, name))
    return true;
  // The C library has several versions of some functions.
  Dl_info found;
  const std::string_view path = dladdr(*slot.place, &found) ? found.dli_fname : "";
  return path.find("/libm.") != path.npos || path.find("/ld-musl") != path.npos;
}

bool write_slot(const Slot& slot, void* function) {
  void* const page = reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(slot.place) & -kPage);
  if (slot.is_protected && mprotect(page, kPage, PROT_READ | PROT_WRITE) != 0) return false;
  __atomic_store_n(slot.place, function, __ATOMIC_RELEASE);
  if (slot.is_protected) mprotect(page, kPage, PROT_READ);
  return true;
}

void load_library(const char* path, int flags) {
  // Without a slash the loader would search for it, where Python means the current folder.
  const bool has_folder = std::string_view(path).find('/') != std::string_view::npos;
  dlopen(((has_folder ? "" : "./") + std::string(path)).c_str(), flags);
}

// The environment is exchanged whole and never freed, since other threads may be reading it.
void* load_privately(const char* path, const std::vector<const char*>& variables) {
  auto& changed = *new std::vector<const char*>(variables);
  char** const former = environ;
  for (char** entry = former; entry && *entry; ++entry) changed.push_back(*entry);
  changed.push_back(nullptr);
  int flags = RTLD_NOW | RTLD_LOCAL;
#ifdef RTLD_DEEPBIND
  flags |= RTLD_DEEPBIND;
#endif
  __atomic_store_n(&environ, const_cast<char**>(changed.data()), __ATOMIC_RELEASE);
  void* const handle = dlopen(path, flags);
  __atomic_store_n(&environ, former, __ATOMIC_RELEASE);
  return handle;
}

void visit_all_slots(void* handle, const std::function<void(const Slot&)>& visit) {
  link_map* map = nullptr;
  if (dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0) return;
  const auto is_this = [&](const dl_phdr_info& info) { return info.dlpi_addr == map->l_addr; };
  for (const Library& library : libraries_where(is_this)) visit_library(library, handle, map->l_ld, true, visit);
}

void* find(void* handle, const char* name) { return dlsym(handle, name); }

void* find_import(void* handle, const char* name) {
  void* const global = dlsym(RTLD_DEFAULT, name);
  return global ? global : find(handle, name);
}

}  // namespace tc::imports
